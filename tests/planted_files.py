"""Files with a name planted in every kind of metadata, and a search of all that a file holds.

The name is never part of what the files show, which is `VISIBLE` and `picture()`.
"""

import base64
import io
import json
import re
import struct
import zipfile
import zlib
from contextlib import suppress
from xml.sax.saxutils import escape

import pikepdf
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageCms, ImageDraw, PngImagePlugin

VISIBLE = "Tides follow the moon."


def planted_files(name):
    return {
        f"{name} essay.pdf": planted_pdf(name),
        f"{name} essay.docx": planted_docx(name),
        f"{name} sums.xlsx": planted_xlsx(name),
        f"{name} slides.pptx": planted_pptx(name),
        f"{name} photo.jpg": planted_image(name, "JPEG"),
        f"{name} figure.png": planted_image(name, "PNG"),
        f"{name} figure.gif": planted_image(name, "GIF"),
        f"{name} figure.webp": planted_image(name, "WEBP"),
        f"{name} analysis.ipynb": planted_notebook(name),
    }


def everything_in(data):
    """All text that can be found in some bytes, however deeply it is packed."""
    found = [data.decode(errors="replace"), data.decode("latin-1")]
    found += [
        data[start:].decode(order, "replace") for order in ("utf-16-le", "utf-16-be") for start in (0, 1)
    ]
    return "\n".join(found + [everything_in(inner) for inner in _packed_in(data)])


def _packed_in(data):
    if data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.infolist())
    elif data.startswith(b"%PDF-"):
        with pikepdf.open(io.BytesIO(data)) as pdf:
            yield "\n".join(text for each in [pdf.trailer, *pdf.objects] for text in _strings(each)).encode()
        # From the bytes, not the objects, to reach the streams of old revisions too.
        yield from _inflated(data, rb"(?<!end)stream\r?\n")
    elif data.startswith(b"\x89PNG"):
        yield from _inflated(data, rb"(?:zTXt|iCCP)[^\0]*\0\0|iTXt[^\0]*\0\x01\0[^\0]*\0[^\0]*\0")
    elif data.startswith(b"{"):
        with suppress(ValueError):
            yield b" " + json.dumps(json.loads(data), ensure_ascii=False).encode()
        for image in re.findall(rb'"image/(?:png|jpeg)": "([\w+/=]+)"', data):
            yield base64.b64decode(image)


def _inflated(data, before):
    for found in re.finditer(before, data):
        with suppress(zlib.error):
            yield zlib.decompressobj().decompress(data[found.end() :])


def _strings(node):
    if isinstance(node, (pikepdf.String, Name)):
        yield str(node)
    elif isinstance(node, (Array, Dictionary, pikepdf.Stream)):
        for child in node if isinstance(node, Array) else [value for _, value in node.items()]:
            if not getattr(child, "is_indirect", False):
                yield from _strings(child)


def picture():
    image = Image.new("RGB", (240, 160), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 79, 79), "red")
    draw.ellipse((140, 60, 220, 140), "navy")
    return image


def _xmp(name):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:creator>{escape(name)}</dc:creator>'
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def planted_profile(name):
    """Not sRGB: red and green change places, so that losing the profile shows."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, green = profile.index(b"rXYZ"), profile.index(b"gXYZ")
    profile[red], profile[green] = ord("g"), ord("r")
    words = name.encode("utf-16-be")
    tag = struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", len(words), 28) + words + bytes(-len(words) % 4)
    struct.pack_into(">II", profile, profile.index(b"desc") + 4, len(profile), len(tag))
    struct.pack_into(">I", profile, 0, len(profile) + len(tag))
    return bytes(profile) + tag


def planted_image(name, kind, orientation=1, image=None, **options):
    exif = Image.Exif()
    exif.update({0x013B: name.encode(), 0x9C9D: name.encode("utf-16-le"), 0x0112: orientation})
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", name)
    text.add_text("Comment", name, zip=True)
    text.add_itxt("XML:com.adobe.xmp", _xmp(name).decode(), zip=True)
    text.add(b"prVt", name.encode())
    saved = io.BytesIO()
    metadata = {"exif": exif, "xmp": _xmp(name), "comment": name.encode(), "pnginfo": text}
    (image or picture()).save(saved, kind, icc_profile=planted_profile(name), **metadata, **options)
    data = saved.getvalue()
    if kind == "JPEG":
        byline = b"\x1c\x02\x50" + len(name.encode()).to_bytes(2) + name.encode()
        iptc = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + len(byline).to_bytes(4) + byline
        data = data[:2] + b"\xff\xed" + (len(iptc) + 2).to_bytes(2) + iptc + data[2:]
    return data + name.encode()


def planted_pdf(name):
    pdf = pikepdf.new()
    page = pdf.add_blank_page().obj
    path = f"/Users/{name}/figure.pdf"
    script = Dictionary(S=Name.JavaScript, JS=f"// {name}")

    def metadata():
        xmp = pdf.make_stream(_xmp(name), Type=Name.Metadata, Subtype=Name.XML)
        return {"Metadata": xmp, "PieceInfo": Dictionary(Editor=Dictionary(Private=name))}

    def photo(data, filters):
        space = Array([Name.ICCBased, pdf.make_stream(planted_profile(name), N=3)])
        size = {"Width": 240, "Height": 160, "BitsPerComponent": 8}
        return pdf.make_stream(
            data, Subtype=Name.Image, ColorSpace=space, Filter=filters, **size, **metadata()
        )

    def annotation(kind, **entries):
        entries = {"Rect": [400, 700, 420, 720], "Type": Name.Annot} | entries
        return pdf.make_indirect(Dictionary(Subtype=Name(f"/{kind}"), **entries))

    jpeg = planted_image(name, "JPEG")
    figure = pdf.make_stream(
        b"0 0 1 rg 72 300 90 40 re f", Subtype=Name.Form, BBox=[0, 0, 612, 792], **metadata()
    )
    figure["/PTEX.FileName"], figure["/PTEX.InfoDict"] = path, Dictionary(Author=name)
    page.Resources = Dictionary(
        Font=Dictionary(AA=Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)),
        XObject=Dictionary(
            A=photo(jpeg, Name.DCTDecode),
            B=photo(zlib.compress(jpeg), [Name.FlateDecode, Name.DCTDecode]),
            C=figure,
        ),
    )
    page.Contents = pdf.make_stream(
        f"BT /AA 24 Tf 72 700 Td ({VISIBLE}) Tj ET /C Do "
        "q 240 0 0 160 72 480 cm /A Do Q q 240 0 0 160 330 480 cm /B Do Q".encode()
    )
    pdf.attachments[f"{name}.txt"] = name.encode()
    attached = pdf.attachments[f"{name}.txt"].obj
    signed = Dictionary(Type=Name.Sig, Name=name, Contents=name.encode(), ByteRange=[0, 1, 2, 3])
    signature = annotation("Widget", FT=Name.Sig, T=name, V=pdf.make_indirect(signed), Rect=[0, 0, 0, 0])
    note = annotation("Text", T=name, Contents="Check this.", NM=name)
    note["/AAPL:AKExtras"] = Dictionary(Owner=name)
    actions = [
        script,
        Dictionary(S=Name.Launch, F=path),
        Dictionary(S=Name.GoToR, F=path, D="top"),
        Dictionary(S=Name.URI, URI=f"file://{path}"),
        Dictionary(S=Name.URI, URI="https://example.org/tides", Next=script),
    ]
    links = [annotation("Link", A=action, Border=[0, 0, 0]) for action in actions]
    page.Annots = [note, signature, annotation("FileAttachment", FS=attached, T=name, F=2), *links]
    for holder in (page, pdf.Root):
        for key, value in (metadata() | {"AA": Dictionary(O=script), "AF": [attached], "Own": name}).items():
            holder[f"/{key}"] = value
    pdf.Root.OpenAction = script
    pdf.Root.Names.JavaScript = Dictionary(Names=["start", script])
    pdf.Root.AcroForm = Dictionary(Fields=[signature], SigFlags=3)
    pdf.Root.Perms = Dictionary(DocMDP=signature.V)
    pdf.Root.StructTreeRoot = Dictionary(Type=Name.StructTreeRoot, K=Dictionary(S=Name.Figure, Alt=path))
    pdf.docinfo.Author = pdf.docinfo.Title = name
    saved = io.BytesIO()
    pdf.save(saved, fix_metadata_version=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    return _with_new_revision(saved.getvalue(), name)


def _with_new_revision(data, name):
    """As an editor saves: a new Info dictionary is appended, and the old one stays in the bytes."""
    trailer = re.search(rb"trailer\s*<<(.*)>>\s*startxref\s*(\d+)", data, re.DOTALL)
    number = int(re.search(rb"/Info (\d+)", trailer[1])[1])
    info = b"%d 0 obj\n%s\nendobj\n" % (number, Dictionary(Creator=name).unparse())
    table = b"xref\n%d 1\n%010d 00000 n \n" % (number, len(data))
    end = b"trailer <<%s /Prev %s>>\nstartxref\n%d\n%%%%EOF\n" % (*trailer.groups(), len(data) + len(info))
    return data + info + table + end


def planted_notebook(name):
    figure = {"image/png": base64.b64encode(planted_image(name, "PNG")).decode(), "text/plain": ["<Figure>"]}
    outputs = [
        {"output_type": "display_data", "data": figure, "metadata": {"by": name}},
        {"output_type": "stream", "name": "stderr", "text": [f"/Users/{name}/tides.py:3: Warning\n"]},
        {"output_type": "error", "ename": "E", "evalue": "", "traceback": [f"C:\\Users\\{name}\\tides.py"]},
    ]
    ran = {"executionInfo": {"user": {"displayName": name}}}
    cells = [
        {"cell_type": "markdown", "metadata": ran, "source": [VISIBLE]},
        {
            "cell_type": "code",
            "metadata": ran,
            "source": ["plot()"],
            "execution_count": 1,
            "outputs": outputs,
        },
    ]
    metadata = {"authors": [{"name": name}], "kernelspec": {"name": name, "language": "python"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}).encode()


_SCHEMAS = "http://schemas.openxmlformats.org"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_NAMESPACES = (
    f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{_SCHEMAS}/officeDocument/2006/relationships" '
    f'xmlns:a="{_SCHEMAS}/drawingml/2006/main" xmlns:pic="{_SCHEMAS}/drawingml/2006/picture" '
    f'xmlns:wp="{_SCHEMAS}/drawingml/2006/wordprocessingDrawing" xmlns:p="{_SCHEMAS}/presentationml/2006/main" '
    f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
)


def office_file(name, main, parts, links):
    """`parts` maps names to (content type, bytes or XML). `links` maps them to {id: (kind, target)}."""
    who = escape(name)
    properties = f"{_SCHEMAS}/package/2006/metadata/core-properties"
    core = f'<coreProperties xmlns="{properties}"><lastModifiedBy>{who}</lastModifiedBy></coreProperties>'
    parts = parts | {
        "docProps/core.xml": ("application/vnd.openxmlformats-package.core-properties+xml", core.encode()),
        "docProps/app.xml": ("extended-properties", f"<Properties><Manager>{who}</Manager></Properties>"),
        "docProps/custom.xml": ("custom-properties", f'<Properties><property name="{who}"/></Properties>'),
        "docProps/thumbnail.jpeg": ("image/jpeg", planted_image(name, "JPEG")),
    }
    top = {
        "core": ("core-properties", "docProps/core.xml"),
        "app": ("extended-properties", "docProps/app.xml"),
        "custom": ("custom-properties", "docProps/custom.xml"),
        "thumbnail": ("thumbnail", "docProps/thumbnail.jpeg"),
        "main": ("officeDocument", main),
    }
    types = (
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    )
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = name.encode()
        for part, (kind, content) in parts.items():
            content_type = kind if "/" in kind else f"{_OFFICE}.{kind}+xml"
            types += f'<Override PartName="/{escape(part)}" ContentType="{content_type}"/>'
            if isinstance(content, str):
                content = re.sub(r"^<[\w:]+", rf"\g<0> {_NAMESPACES}", content) + f"<!-- {who} -->"
            archive.writestr(part, content)
            archive.getinfo(part).comment = name.encode()
        for part, targets in (links | {"": top}).items():
            folder, slash, file = part.rpartition("/")
            rows = "".join(
                f'<Relationship Id="{key}" Type="{_SCHEMAS}/officeDocument/2006/relationships/{kind}" '
                f'Target="{escape(target)}"' + (' TargetMode="External"/>' if ":" in target else "/>")
                for key, (kind, target) in targets.items()
            )
            xml = f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{rows}</Relationships>'
            archive.writestr(f"{folder}{slash}_rels/{file}.rels", xml)
        xml = f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{types}</Types>'
        archive.writestr("[Content_Types].xml", xml)
    return saved.getvalue()


def planted_docx(name, more=""):
    who = escape(name)
    by = f'w:author="{who}" w:date="2026-03-01T10:00:00Z"'
    label = f'id="1" name="{who}.jpg" descr="C:\\Users\\{who}\\photo.jpg"'
    size = 'cx="2286000" cy="1524000"'
    body = f"""<w:document><w:body>
<w:p w:rsidR="00A1B2C3"><w:r><w:t>{VISIBLE}</w:t></w:r><w:r><w:commentReference w:id="0"/></w:r></w:p>
<w:p><w:ins w:id="1" {by}><w:r><w:t>Twice a day.</w:t></w:r></w:ins>
<w:del w:id="2" {by}><w:r><w:delText>Once.</w:delText></w:r></w:del></w:p>
<w:p><w:r><w:drawing><wp:inline><wp:extent {size}/><wp:docPr {label}/><a:graphic>
<a:graphicData uri="{_SCHEMAS}/drawingml/2006/picture"><pic:pic><pic:nvPicPr><pic:cNvPr {label}/>
<pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip r:embed="photo" r:link="remote"/></pic:blipFill>
<pic:spPr><a:xfrm><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr></pic:pic></a:graphicData>
</a:graphic></wp:inline></w:drawing></w:r></w:p>
<w:p><w:hyperlink r:id="local"><w:r><w:t>Notes</w:t></w:r></w:hyperlink>
<w:hyperlink r:id="web"><w:r><w:t>, tables</w:t></w:r></w:hyperlink>
<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText>INCLUDE</w:instrText></w:r>
<w:r><w:instrText>TEXT "/home/{who}/a.docx"</w:instrText></w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>
<w:r><w:t>, charts</w:t></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r></w:p>{more}</w:body></w:document>"""
    comment = (
        f'<w:comment w:id="0" {by} w:initials="{who}"><w:p><w:r><w:t>Source?</w:t></w:r></w:p></w:comment>'
    )
    settings = f'<w:attachedTemplate r:id="t"/><w:docVars><w:docVar w:name="by" w:val="{who}"/></w:docVars>'
    parts = {
        "word/document.xml": ("wordprocessingml.document.main", body),
        "word/comments.xml": ("wordprocessingml.comments", f"<w:comments>{comment}</w:comments>"),
        "word/settings.xml": ("wordprocessingml.settings", f"<w:settings>{settings}</w:settings>"),
        "word/people.xml": ("wordprocessingml.people", f"<w:people><w:person {by}/></w:people>"),
        "customXml/item1.xml": ("application/xml", f"<owner>{who}</owner>"),
        f"word/media/{name}.jpg": ("image/jpeg", planted_image(name, "JPEG")),
    }
    links = {
        "word/document.xml": {
            **{kind: (kind, f"{kind}.xml") for kind in ("comments", "settings", "people")},
            "item": ("customXml", "../customXml/item1.xml"),
            "photo": ("image", f"media/{name}.jpg"),
            "remote": ("image", f"file:///Users/{name}/photo.jpg"),
            "local": ("hyperlink", f"file:///Users/{name}/notes.txt"),
            "web": ("hyperlink", "https://example.org/tides"),
        },
        "word/settings.xml": {"t": ("attachedTemplate", f"file:///Users/{name}/Normal.dotm")},
    }
    return office_file(name, "word/document.xml", parts, links)


def planted_xlsx(name):
    who = escape(name)
    book = (
        f'<workbook><fileSharing userName="{who}"/><absPath url="/Users/{who}/"/>'
        '<sheets><sheet name="Tides" sheetId="1" r:id="sheet"/></sheets></workbook>'
    )
    sheet = (
        f'<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>{VISIBLE}</t></is></c>'
        f'<c r="B1"><f>6*7</f><v>42</v></c><c r="C1"><f>_xlfn.WEBSERVICE("{who}")</f><v>7</v></c></row>'
        '</sheetData><pageSetup r:id="printer"/></worksheet>'
    )
    notes = (
        f'<comments><authors><author>{who}</author></authors><commentList><comment ref="A1" authorId="0">'
        f"<text><r><t>{who}:</t></r><r><t>Source?</t></r></text></comment></commentList></comments>"
    )
    parts = {
        "xl/workbook.xml": ("spreadsheetml.sheet.main", book),
        "xl/sheet1.xml": ("spreadsheetml.worksheet", sheet),
        "xl/comments1.xml": ("spreadsheetml.comments", notes),
        "xl/printer.bin": (f"{_OFFICE}.spreadsheetml.printerSettings", name.encode("utf-16-le")),
    }
    links = {
        "xl/workbook.xml": {"sheet": ("worksheet", "sheet1.xml")},
        "xl/sheet1.xml": {
            "notes": ("comments", "comments1.xml"),
            "printer": ("printerSettings", "printer.bin"),
        },
    }
    return office_file(name, "xl/workbook.xml", parts, links)


def planted_pptx(name):
    who = escape(name)
    show = (
        '<p:presentation><p:sldIdLst><p:sldId id="256" r:id="slide"/></p:sldIdLst>'
        '<p:sldSz cx="9144000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/></p:presentation>'
    )
    slide = (
        f'<p:sld><p:cSld><p:spTree><p:sp><p:nvSpPr><p:cNvPr id="2" name="Title" descr="/home/{who}/a"/>'
        '<p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="6000000" cy="900000"/>'
        f"</a:xfrm></p:spPr><p:txBody><a:bodyPr/><a:p><a:r><a:t>{VISIBLE}</a:t></a:r></a:p></p:txBody></p:sp>"
        "</p:spTree></p:cSld></p:sld>"
    )
    author = f'<p:cmAuthor id="0" name="{who}" initials="{who}"><p:presenceInfo userId="{who}"/></p:cmAuthor>'
    parts = {
        "ppt/presentation.xml": ("presentationml.presentation.main", show),
        "ppt/slides/slide1.xml": ("presentationml.slide", slide),
        "ppt/authors.xml": ("presentationml.commentAuthors", f"<p:cmAuthorLst>{author}</p:cmAuthorLst>"),
    }
    links = {"slide": ("slide", "slides/slide1.xml"), "people": ("commentAuthors", "authors.xml")}
    return office_file(name, "ppt/presentation.xml", parts, {"ppt/presentation.xml": links})
